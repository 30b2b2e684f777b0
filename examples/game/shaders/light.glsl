// How much of a lantern's light reaches a point.
float light(vec2 point, vec2 lantern, float radius) {
    return 1.0 - smoothstep(0.0, radius, distance(point, lantern));
}
