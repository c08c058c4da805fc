#include "host/base/output_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <memory>

#include "core/base/hash.h"
#include "host/base/error.h"

namespace ocelli {

// Each name stands for one byte of the folder. A folder takes only read locks, which do not exclude
// each other, so we ask whether a write lock could be had. Where the file system has no locks,
// these calls fail and the run goes on without one.
OutputLock::OutputLock(const std::filesystem::path& file)
    : folder_(open(std::filesystem::absolute(file).parent_path().c_str(),
                   O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  const auto lock_of = [&](short type) {
    struct flock lock = {};
    lock.l_type = type;
    lock.l_start = static_cast<off_t>(fnv1a<uint64_t>(file.filename().string()) >> 2);
    lock.l_len = 1;
    return lock;
  };
  bool taken = false;
  alone([&] {
    struct flock other = lock_of(F_WRLCK), mine = lock_of(F_RDLCK);
    taken = fcntl(folder_, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
    if (!taken) fcntl(folder_, F_OFD_SETLK, &mine);
  });
  if (!taken) return;
  close(folder_);
  throw Error("{}: another run, or another option of this one, is writing it; choose another name",
              file.string());
}

OutputLock::~OutputLock() { close(folder_); }

void OutputLock::alone(const std::function<void()>& work) const {
  flock(folder_, LOCK_EX);
  const std::unique_ptr<const int, void (*)(const int*)> release(
      &folder_, [](const int* folder) { flock(*folder, LOCK_UN); });
  work();
}

}  // namespace ocelli
