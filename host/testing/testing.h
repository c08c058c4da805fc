// What tests in every folder need.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace ocelli::testing {

// A path in the repository.
std::filesystem::path source_path(const std::filesystem::path& relative);

// A path in the optional folder of outside models and data, `../shared`.
std::filesystem::path shared_path(const std::filesystem::path& relative = {});

// Real footage of people: PETS 2009 S2.L1, view 1, from Debian's opencv-doc.
inline constexpr char kFootage[] = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";

// The `ocelli` program of this build.
std::filesystem::path program_path();

struct ShellResult {
  bool succeeded = false;
  std::string out, errors;  // the two streams
};

// Runs a shell script in `folder`. In it, `ocelli` is the program of this build.
ShellResult run_shell(const std::filesystem::path& folder, const std::string& script);

// The message of the exception that `work` throws, or nothing.
template <typename Work>
std::string error_of(Work&& work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return {};
}

}  // namespace ocelli::testing

#define SKIP_WITHOUT_SHARED()                                     \
  if (!std::filesystem::exists(::ocelli::testing::shared_path())) \
  GTEST_SKIP() << "skipped: ../shared is not there"

#define EXPECT_ERROR(statement, text) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, text, ::ocelli::testing::error_of([&] { statement; }))
