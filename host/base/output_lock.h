// Keeps two runs from one file. The lock is on the file's folder, so it needs no file of its own,
// holds before the file exists and after it is replaced, and ends with a process that is killed.
#pragma once

#include <filesystem>
#include <functional>

namespace ocelli {

class OutputLock {
 public:
  // The folder must exist. Throws Error if the lock is held, by this process too.
  explicit OutputLock(const std::filesystem::path& file);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

  // Does brief `work` while no other lock in the folder does any.
  void alone(const std::function<void()>& work) const;

 private:
  int folder_;
};

}  // namespace ocelli
