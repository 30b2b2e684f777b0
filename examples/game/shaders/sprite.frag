#version 450
#extension GL_GOOGLE_include_directive : require
#include "light.glsl"

layout(binding = 0) uniform sampler2D sprite;
layout(push_constant) uniform Lantern { vec2 position; float radius; } lantern;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(sprite, uv);
    colour.rgb *= light(gl_FragCoord.xy, lantern.position, lantern.radius);
}
