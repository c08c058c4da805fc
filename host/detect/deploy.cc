#include "host/detect/deploy.h"

#include "host/base/error.h"
#include "host/detect/attach.h"

namespace ocelli {

CompileOptions as_deployed(const Graph& model, CompileOptions options) {
  if (!has_description(model)) return options;
  options.attachment = to_attachment(read_description(model));
  options.stream_input = true;
  return options;
}

BoardFit deploy(const Graph& model, const BoardSpec& board, const CompileOptions& options) {
  const CompileOptions deployed = as_deployed(model, options);
  try {
    return fit_board(model, board, deployed);
  } catch (const Error& error) {
    throw Error("{}{}", error.what(), what_would_fit(model, board, deployed));
  }
}

std::string speed_text(const BoardSpec& board, int64_t cycles) {
  const double milliseconds = board.milliseconds(cycles);
  return fmt::format("about {:.{}f} ms an inference at {} MHz, or {:.{}f} a second", milliseconds,
                     milliseconds < 100 ? 1 : 0, board.megahertz, 1000 / milliseconds,
                     milliseconds > 1000 ? 2 : 1);
}

}  // namespace ocelli
