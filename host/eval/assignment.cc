#include "host/eval/assignment.h"

#include <cstdint>
#include <map>
#include <queue>
#include <utility>

namespace ocelli {
namespace {

constexpr size_t kNone = SIZE_MAX;

// Shortest augmenting paths, as in Jonker and Volgenant (1987), on a sparse graph. A pair costs
// minus its weight. Each row also has a column of its own at no cost, which stands for no match.
class Solver {
 public:
  explicit Solver(std::span<const WeightedPair> pairs) {
    std::map<int, size_t> rows, columns;
    for (size_t i = 0; i < pairs.size(); ++i) {
      const size_t row = rows.try_emplace(pairs[i].left, rows.size()).first->second;
      const size_t column = columns.try_emplace(pairs[i].right, columns.size()).first->second;
      edges_.resize(rows.size());
      edges_[row].push_back({row, column, -pairs[i].weight, i});
    }
    for (size_t row = 0; row < edges_.size(); ++row) {
      edges_[row].push_back({row, columns.size() + row, 0, kNone});
    }
    chosen_.resize(rows.size());
    columns_.resize(columns.size() + rows.size());
  }

  std::vector<size_t> solve() {
    for (size_t row = 0; row < edges_.size(); ++row) augment(row);
    std::vector<size_t> pairs;
    for (const Edge* edge : chosen_) {
      if (edge->pair != kNone) pairs.push_back(edge->pair);
    }
    return pairs;
  }

 private:
  struct Edge {
    size_t row, column;
    double cost;
    size_t pair;
  };
  struct Column {
    double price = 0;
    size_t row = kNone;        // that holds it
    size_t searched = kNone;   // the last row from which the search came here
    const Edge* by = nullptr;  // on that search's shortest path
  };

  void augment(size_t first_row) {
    using Step = std::pair<double, const Edge*>;  // the path's length, and its last edge
    std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
    const auto reduced = [&](const Edge& edge) { return edge.cost - columns_[edge.column].price; };
    for (const Edge& edge : edges_[first_row]) frontier.emplace(reduced(edge), &edge);

    std::vector<Step> reached;
    for (bool is_free = false; !is_free;) {
      const auto [length, edge] = frontier.top();
      frontier.pop();
      Column& column = columns_[edge->column];
      if (column.searched == first_row) continue;
      column.searched = first_row;
      column.by = edge;
      reached.emplace_back(length, edge);
      is_free = column.row == kNone;
      if (is_free) continue;
      const double held = reduced(*chosen_[column.row]);
      for (const Edge& next : edges_[column.row])
        frontier.emplace(length + reduced(next) - held, &next);
    }
    for (const auto& [length, edge] : reached)
      columns_[edge->column].price += length - reached.back().first;
    for (const Edge* edge = reached.back().second; edge;) {
      columns_[edge->column].row = edge->row;
      const Edge* const released = std::exchange(chosen_[edge->row], edge);
      edge = released ? columns_[released->column].by : nullptr;
    }
  }

  std::vector<std::vector<Edge>> edges_;  // by row
  std::vector<const Edge*> chosen_;       // by row
  std::vector<Column> columns_;
};

}  // namespace

std::vector<size_t> heaviest_matching(std::span<const WeightedPair> pairs) {
  return Solver(pairs).solve();
}

}  // namespace ocelli
