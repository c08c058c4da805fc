// Files that ship with the program: built-in models, firmware and the emulator's plugin.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

// `relative` in share/ocelli of the installed tree that this program runs from, or else in that of
// the build tree. The path need not exist.
std::filesystem::path resource_path(const std::filesystem::path& relative);

// The NAME of each models/NAME.tflite there, sorted.
std::vector<std::string> built_in_models();

// `module` in lib/ocelli, found in the same way.
std::filesystem::path module_path(const char* module);

// What such a module exports as `symbol`. Modules hold the libraries that few commands need, so
// that the others start without them. Throws Error if it cannot be loaded.
const void* load_module(const char* module, const char* symbol);

// The same, where `symbol` is a pointer to a function.
template <typename Function>
Function* load_function(const char* module, const char* symbol) {
  return *static_cast<Function* const*>(load_module(module, symbol));
}

}  // namespace ocelli
