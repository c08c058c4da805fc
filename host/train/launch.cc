#include "host/train/launch.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "host/base/error.h"

namespace ocelli::train {

int start_worker(const std::string& program, const JobFolder& folder) {
  const std::filesystem::path worker =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
  if (!std::filesystem::exists(worker)) {
    throw Error(
        "{} is missing, so this build cannot train; run `{} {}` on a machine "
        "with Torch, then this command again",
        worker.string(), program, folder.path.string());
  }
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // a killed run must not go on writing checkpoints
    execl(worker.c_str(), worker.c_str(), folder.path.c_str(), nullptr);
    _exit(127);
  }
  return child;
}

void run_worker(const std::string& program, const JobFolder& folder) {
  const pid_t child = start_worker(program, folder);
  int status = 1;
  if (child > 0) waitpid(child, &status, 0);
  if (status == 0) return;
  throw Error("training stopped{}; the same command goes on from the last epoch",
              WIFSIGNALED(status) ? fmt::format(" ({}; if memory ran out, use a smaller --batch)",
                                                strsignal(WTERMSIG(status)))
                                  : "");
}

}  // namespace ocelli::train
