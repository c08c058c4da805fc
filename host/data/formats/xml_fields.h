// The fields of XML label files, with errors that name them.
#pragma once

#include <pugixml.hpp>

#include "host/data/formats/format.h"

namespace ocelli::data {

// In UTF-8, whatever encoding the file declares.
pugi::xml_document parse_xml(const Path& file);

double number(const char* text, const char* what);

// A stated width or height, or 0.
int size_from(const char* text);

std::string class_name(const char* text);

}  // namespace ocelli::data
