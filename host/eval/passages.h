// The passages that labelled tracks make over a line: the truth that counts are held to.
#pragma once

#include "core/fusion/zones/counting.h"
#include "host/eval/track_scores.h"

namespace ocelli {

// A passage is a foot point that goes from at least 5 pixels on one side of the line to 5 on the
// other, and passes between its ends. `list` chooses the true tracks or those found.
fusion::Counts count_passages(const TrackSequence& frames, std::vector<TrackBox> ScoredFrame::*list,
                              Point from, Point to);

}  // namespace ocelli
