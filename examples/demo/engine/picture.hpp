// Drawing what the renderer last had, as skeletons and rockets over a chequered floor.
#pragma once

#include "renderer.hpp"

void save_picture(const Crowd& crowd, const Renderer& renderer, const std::string& path);
