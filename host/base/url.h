// The one place that shows a URL. Cameras take their passwords before the host, in the path or in
// the query, so nothing but the scheme, host and port is ever shown.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ocelli {

// Also true of a URL that was mistyped, such as rtsp:/host or user:password@host.
bool is_url(std::string_view text);

// "scheme://host:port". People leave @ / ? and # unescaped in passwords, so a URL can have two
// readings. Where what one takes for the host could be part of a password, the host is hidden too.
std::string shown_url(std::string_view url);

// A path as it is, and a URL as above. A file of that name comes first.
std::string shown_source(const std::string& source);

// `message`, with each URL among a command's `arguments` shown as above. It is for messages that
// quote an argument which was never meant to be a URL.
std::string without_urls(std::string message, std::span<const char* const> arguments);

}  // namespace ocelli
