#include "host/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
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

struct Pipe {
  Pipe() {
    if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  }
  ~Pipe() { close(ends[0]), close(ends[1]); }
  void stop_writing() { close(std::exchange(ends[1], -1)); }

  int ends[2];
};

// Runs between fork and exec, so it must not allocate.
bool prepare_child(const ProcessOptions& o) {
  const rlimit limit{static_cast<rlim_t>(o.cpu_seconds), static_cast<rlim_t>(o.cpu_seconds)};
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && chdir(o.folder.c_str()) == 0 &&
         dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
         (o.output < 0 ||
          (dup2(o.output, STDOUT_FILENO) >= 0 && dup2(o.output, STDERR_FILENO) >= 0)) &&
         (o.inherited < 0 || fcntl(o.inherited, F_SETFD, 0) == 0) &&
         (o.network < 0 || setns(o.network, CLONE_NEWNET) == 0) &&
         (o.cpu_seconds == 0 || setrlimit(RLIMIT_CPU, &limit) == 0);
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

ChildProcess::ChildProcess(std::vector<std::string> command, const ProcessOptions& options) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  Pipe failure;  // carries errno, or is closed unwritten by a successful exec
  pid_ = fork();
  if (pid_ == 0) {
    if (prepare_child(options)) execvp(arguments[0], arguments.data());
    std::ignore = write(failure.ends[1], &errno, sizeof errno);
    _exit(1);
  }
  int error = errno;
  failure.stop_writing();
  if (pid_ > 0 && TEMP_FAILURE_RETRY(read(failure.ends[0], &error, sizeof error)) == 0) return;
  wait();
  throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  wait();
}

void ChildProcess::signal(int number) const {
  if (pid_ > 0) kill(pid_, number);
}

void ChildProcess::collect(int flags) {
  int status = 0;
  if (pid_ <= 0 || TEMP_FAILURE_RETRY(waitpid(pid_, &status, flags)) == 0) return;
  pid_ = 0;
  status_ = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

bool ChildProcess::has_ended() {
  collect(WNOHANG);
  return pid_ <= 0;
}

int ChildProcess::wait() {
  collect(0);
  return status_;
}

ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder, int cpu_seconds) try {
  Pipe output;
  ChildProcess child(command,
                     {.folder = folder, .output = output.ends[1], .cpu_seconds = cpu_seconds});
  output.stop_writing();
  std::string text;
  if (!read_to_end(output.ends[0], 20 * cpu_seconds, text)) child.signal(SIGKILL);
  const int status = child.wait();
  return {status == -SIGKILL ? kOutOfTime : status == 0 ? kSucceeded : kFailed, text};
} catch (const std::system_error& error) {
  return {error.code().value() == ENOENT ? kNotFound : kFailed, error.code().message()};
}

}  // namespace ocelli
