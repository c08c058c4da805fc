#include "host/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "host/base/error.h"

namespace ocelli {
namespace {

using enum ProcessResult::End;
constexpr size_t kMaxTextBytes = 1 << 20;

// Returns 0 or an errno value.
int spawn(std::vector<std::string> command, const char* folder, int output, pid_t& child) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

// False if the other end stayed silent for too long.
bool read_to_end(int input, int silent_seconds, std::string& text) {
  for (;;) {
    pollfd waiting{input, POLLIN, 0};
    const int ready = poll(&waiting, 1, silent_seconds * 1000);
    if (ready == 0) return false;
    if (ready < 0) continue;  // a signal
    char chunk[4096];
    const ssize_t count = read(input, chunk, sizeof chunk);
    if (count <= 0) return true;
    if (text.size() < kMaxTextBytes) text.append(chunk, count);
  }
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder, int cpu_seconds) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  pid_t child = 0;
  const int failure = spawn(command, folder.c_str(), ends[1], child);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    return {failure == ENOENT ? kNotFound : kFailed, std::strerror(failure)};
  }
  const rlimit limit{static_cast<rlim_t>(cpu_seconds), static_cast<rlim_t>(cpu_seconds)};
  prlimit(child, RLIMIT_CPU, &limit, nullptr);

  std::string text;
  if (!read_to_end(ends[0], 20 * cpu_seconds, text)) kill(child, SIGKILL);
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return {killed ? kOutOfTime : status == 0 ? kSucceeded : kFailed, text};
}

}  // namespace ocelli
