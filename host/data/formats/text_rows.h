// What the formats share that have a text file for each picture, with a row for each object.
#pragma once

#include "host/data/formats/format.h"

namespace ocelli::data {

// Empty if there is none. Comments, which start with #, are no rows.
std::string_view first_row(std::string_view start);

// A file that lists the classes, such as classes.txt.
bool is_class_list(const Path& file);

// The recognised files, and those in folders of the same name that are empty or have a picture.
std::vector<Path> with_siblings(std::span<const Path> recognised, const FileTree& tree);

// Gives a row's annotation, or nothing if it holds none. Throws Error with the cause alone.
using RowParser = std::function<std::optional<Annotation>(const Line& row)>;

// Adds a sample for each file, and places each error by its file and line.
void read_rows(std::span<const Path> files, const RowParser& parse, Draft& draft);

}  // namespace ocelli::data
