#include "host/base/url.h"

#include <algorithm>
#include <filesystem>

namespace ocelli {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kHidden = "(hidden)";

bool only(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == kNowhere;
}

bool is_name(std::string_view text) {
  return only(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_+");
}

// The start of `text` as "host" or "host:port".
class Endpoint {
 public:
  explicit Endpoint(std::string_view text) : text_(text.substr(0, text.find_first_of("/?#"))) {
    const size_t colon = text_.find(':', text_.starts_with('[') ? text_.find(']') : 0);
    host_ = text_.substr(0, colon);
    const std::string_view port = colon == kNowhere ? "0" : text_.substr(colon + 1);
    valid_ = (is_name(host_) || is_ipv6()) && port.size() <= 5 && only(port, "0123456789");
  }

  bool valid() const { return valid_; }
  bool is_domain() const { return valid_ && host_.find('.') != kNowhere; }
  // Something that no part of a password looks like.
  bool is_address() const {
    const bool ipv4 = only(host_, "0123456789.") && std::ranges::count(host_, '.') == 3;
    return valid_ && (ipv4 || is_ipv6() || host_ == "localhost");
  }
  std::string_view shown() const { return valid_ ? text_ : kHidden; }

 private:
  bool is_ipv6() const {
    return host_.starts_with('[') && host_.ends_with(']') && std::ranges::count(host_, ':') >= 2 &&
           only(host_.substr(1, host_.size() - 2), "0123456789abcdefABCDEF:.");
  }

  std::string_view text_, host_;
  bool valid_ = false;
};

// `rest` is what follows "://".
std::string_view shown_endpoint(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const Endpoint standard(authority.substr(authority.rfind('@') + 1));
  const size_t last_at = rest.rfind('@');
  if (last_at == kNowhere || last_at < authority.size()) return standard.shown();

  // An @ follows the host. It is part of a password in the path or query, or else what seemed to be
  // the host is part of a password that this @ ends.
  const Endpoint unescaped(rest.substr(last_at + 1));
  const bool after_key = rest.find('=', authority.size()) < last_at;
  if (standard.is_address() && (after_key || !unescaped.is_address())) return standard.shown();
  if (!after_key && unescaped.is_address() && !standard.is_address()) return unescaped.shown();
  if (!standard.valid()) {
    return std::ranges::count(rest, '@') == 1 && !after_key ? unescaped.shown() : kHidden;
  }
  const bool may_hold_password = authority.find(':') != kNowhere;
  return !may_hold_password || (after_key && standard.is_domain()) ? standard.shown() : kHidden;
}

}  // namespace

bool is_url(std::string_view text) {
  if (text.find("://") != kNowhere) return true;
  const size_t colon = text.find(':');
  if (colon == kNowhere || colon < 2 || !is_name(text.substr(0, colon))) return false;
  return text.substr(colon).starts_with(":/") || text.find('@', colon) != kNowhere;
}

std::string shown_url(std::string_view url) {
  const size_t mark = url.find("://");
  if (mark == kNowhere || !is_name(url.substr(0, mark))) return std::string(kHidden);
  return std::string(url.substr(0, mark + 3)).append(shown_endpoint(url.substr(mark + 3)));
}

std::string shown_source(const std::string& source) {
  std::error_code ignored;
  return is_url(source) && !std::filesystem::exists(source, ignored) ? shown_url(source) : source;
}

std::string without_urls(std::string message, std::span<const char* const> arguments) {
  for (std::string argument : arguments) {
    if (argument.starts_with("--")) argument.erase(0, argument.find('=') + 1);
    const std::string shown = shown_source(argument);
    if (shown == argument) continue;
    for (size_t at = 0; (at = message.find(argument, at)) != kNowhere; at += shown.size()) {
      message.replace(at, argument.size(), shown);
    }
  }
  return message;
}

}  // namespace ocelli
