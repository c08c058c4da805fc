#include "host/fleet/hub/recording.h"

#include "host/base/error.h"

namespace ocelli::fleet {
namespace {

constexpr std::string_view kMagic = "OCELLI RUN";
constexpr uint8_t kVersion = 1;
constexpr size_t kHeadBytes = 19, kMaxEventBytes = 1 << 18;

Stream open_stream(const std::filesystem::path& path, const char* mode) {
  Stream file(std::fopen(path.c_str(), mode), std::fclose);
  if (file) return file;
  if (errno == EEXIST)
    throw Error("{}: it exists, and a recording replaces nothing", path.string());
  throw Error("{}: cannot open it: {}", path.string(), std::strerror(errno));
}

}  // namespace

Recorder::Recorder(std::filesystem::path path)
    : path_(std::move(path)), file_(open_stream(path_, "wbxe")) {
  write(wire::as_bytes(kMagic));
  write({&kVersion, 1});
}

void Recorder::add(const Event& event) {
  std::vector<uint8_t> bytes(kHeadBytes + event.bytes.size());
  wire::Writer writer(bytes);
  writer.put(static_cast<uint8_t>(event.kind), 1);
  writer.put(event.time, 6);
  writer.put(event.source, 8);
  writer.put(event.bytes.size(), 4);
  writer.put_bytes(event.bytes);
  write(bytes);
}

void Recorder::write(wire::Bytes bytes) {
  if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1 ||
      std::fflush(file_.get()) != 0) {
    throw Error("{}: cannot write it: {}", path_.string(), std::strerror(errno));
  }
}

Recording::Recording(const std::filesystem::path& path)
    : Recording(open_stream(path, "rbe"), path) {}

Recording::Recording(Stream file, std::string name)
    : file_(std::move(file)), name_(std::move(name)) {
  std::string start(kMagic.size() + 1, 0);
  if (std::fread(start.data(), start.size(), 1, file_.get()) != 1 || !start.starts_with(kMagic)) {
    throw Error("{}: it is not a recording made with hub --record", name_);
  }
  if (start.back() != kVersion) throw Error("{}: it was recorded by a newer release", name_);
}

std::optional<Event> Recording::next() {
  uint8_t head[kHeadBytes];
  if (std::fread(head, sizeof head, 1, file_.get()) != 1) return std::nullopt;
  wire::Reader reader(head);
  Event event;
  event.kind = static_cast<Event::Kind>(reader.take(1));
  event.time = static_cast<wire::Time>(reader.take(6));
  event.source = reader.take(8);
  const size_t size = reader.take(4);
  // After a power cut, a file may end in zeros.
  if (size == 0) return std::nullopt;
  if (event.kind > Event::Kind::kSnapshot || event.time < time_ || size > kMaxEventBytes) {
    throw Error("{}: it is damaged after {:.1f} s", name_, static_cast<double>(time_) / 1e3);
  }
  time_ = event.time;
  event.bytes.resize(size);
  if (std::fread(event.bytes.data(), size, 1, file_.get()) != 1) return std::nullopt;
  return event;
}

}  // namespace ocelli::fleet
