// A study for people and for programs.
#pragma once

#include <string>

#include "host/report/html.h"
#include "host/studies/occlusion/study.h"

namespace ocelli::occlusion {

std::string to_text(const Study& study);
std::string to_json(const Study& study);

// With the precision-recall plots, accuracy against bytes, and the views of one moment.
std::string to_html(const Study& study, const Rig& rig, const Survey& survey,
                    const NamedValues& facts);

}  // namespace ocelli::occlusion
