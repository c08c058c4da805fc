// What the scripts in packaging/ ask when someone presses Tab. The answers come from the options
// that the commands declare, so they cannot fall behind.
#include <fmt/core.h>

#include <span>
#include <utility>

#include "host/base/resources.h"
#include "host/cli/command.h"
#include "host/toolchain/model/boards.h"

namespace ocelli::cli {
namespace {

using Words = std::vector<std::string>;

Words values_of(const CLI::Option& option) {
  Words values;
  const std::string name = option.get_name(), type = option.get_type_name();
  // CLI::IsMember describes itself as {a,b,c}.
  const size_t open = type.find('{'), close = type.find('}');
  if (open < close) return CLI::detail::split(type.substr(open + 1, close - open - 1), ',');
  if (name == "--board") {
    for (const BoardSpec& board : all_boards()) values.emplace_back(board.name);
  }
  return values;
}

// `words` follow the command's name, and the last is being typed.
Words candidates(const CLI::App& command, std::span<const std::string> words) {
  const CLI::Option* awaiting = nullptr;
  size_t positionals = 0;
  for (const std::string& word : words.first(words.size() - 1)) {
    const bool is_value = std::exchange(awaiting, nullptr) != nullptr;
    if (is_value) continue;
    const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(word) : nullptr;
    if (option == nullptr) ++positionals;
    if (option != nullptr && option->get_items_expected_min() > 0) awaiting = option;
  }
  if (awaiting != nullptr) return values_of(*awaiting);

  Words names;
  if (words.back().starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
  } else if (positionals == 0 && !words.back().empty() && command.get_option_no_throw("MODEL")) {
    names = built_in_models();  // an empty word gets files
  }
  return names;
}

int complete(const CLI::App& program, const Words& words) {
  Words names;
  for (const CLI::App* command : program.get_subcommands({})) {
    if (words.size() > 1) {
      if (command->check_name(words[0])) names = candidates(*command, std::span(words).subspan(1));
    } else if (!command->get_group().empty()) {
      names.push_back(command->get_name());
    }
  }
  for (const std::string& name : names) {
    if (words.empty() || name.starts_with(words.back())) fmt::print("{}\n", name);
  }
  return 0;
}

Command::Action define(CLI::App& app) {
  auto words = std::make_shared<Words>();
  app.group("");  // left out of the help
  app.add_option("WORD", *words, "The command line so far");
  return [words, program = app.get_parent()] { return complete(*program, *words); };
}

const Command kCommand("complete", "List the ways to end a command line's last word",
                       "ocelli complete -- detect --dr", define);

}  // namespace
}  // namespace ocelli::cli
