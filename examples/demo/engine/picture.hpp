// Drawing what the renderer last had, as skeletons on a chequered floor.
#pragma once

#include "game.hpp"

void save_picture(const Game& game, const std::string& path);
