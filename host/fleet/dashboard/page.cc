#include "host/fleet/dashboard/page.h"

#include <charconv>

#include "host/base/error.h"
#include "host/base/resources.h"
#include "host/fleet/dashboard/json.h"

namespace ocelli::fleet {
namespace {

#include "page_files.inc"

constexpr uint16_t kUsualPort = 8080;
constexpr int kWidestPicture = 960;

// Another site can point a name of its own at 127.0.0.1, and so read the page through the browser.
bool names_this_machine(const std::string& host_header) {
  const std::string host = host_header.substr(0, host_header.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         host.find_first_not_of("0123456789.") == std::string::npos;
}

}  // namespace

Page::Page(const Overview& overview, const std::string& address)
    : overview_(overview),
      endpoint_(parse_endpoint(address.empty() ? "127.0.0.1" : address, kUsualPort)) {
  const auto& http = *static_cast<const HttpModule*>(load_module("http.so", "ocelli_http"));
  const auto handler = [this](const auto& host, const auto& path) { return answer(host, path); };
  server_ = http.serve(endpoint_.host(), endpoint_.port, handler);
  if (!server_ && address.empty()) server_ = http.serve(endpoint_.host(), 0, handler);
  if (!server_) {
    throw Error(
        "cannot serve the page on {}:{}: the port is taken, or the address is not this "
        "machine's",
        endpoint_.host(), endpoint_.port);
  }
}

std::string Page::url() const {
  return fmt::format("http://{}:{}/", endpoint_.host(), server_->port());
}

HttpReply Page::answer(const std::string& host, const std::string& path) {
  if (endpoint_.is_loopback() && !names_this_machine(host)) {
    return {403, "text/plain", "Open this page as localhost or 127.0.0.1.\n"};
  }
  if (path == "/") return {200, "text/html; charset=utf-8", page_html};
  if (path == "/page.css") return {200, "text/css; charset=utf-8", page_css};
  if (path == "/page.js") return {200, "application/javascript; charset=utf-8", page_js};
  if (path == "/state.json") {
    const FleetState state = overview_.state();
    // With the charset, the server does not spend its time on compressing it.
    HttpReply reply = {200, "application/json; charset=utf-8", to_json(state)};
    const std::lock_guard lock(mutex_);
    served_ = state;
    return reply;
  }
  constexpr std::string_view kPictures = "/picture/";
  if (path.starts_with(kPictures)) return picture(std::string_view(path).substr(kPictures.size()));
  return {404, "text/plain", "There is no such page.\n"};
}

HttpReply Page::picture(std::string_view node) {
  wire::NodeId id = 0;
  std::from_chars(node.data(), node.data() + node.size(), id);
  std::shared_ptr<const Image> image;
  if (const std::lock_guard lock(mutex_); served_.cameras.contains(id)) {
    image = served_.cameras.at(id)->picture;
  }
  if (!image) return {404, "text/plain", "That camera shares no pictures.\n"};
  if (image->width > kWidestPicture) {
    const int height = std::max(image->height * kWidestPicture / image->width, 1);
    image = std::make_shared<Image>(
        resized(image->view(), image->view().bounds(), kWidestPicture, height));
  }
  const std::vector<uint8_t> jpeg = encode_image(*image, ".jpg", 80);
  return {200, "image/jpeg", {jpeg.begin(), jpeg.end()}};
}

}  // namespace ocelli::fleet
