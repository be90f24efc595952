"""Training the adapter that ships with wikiwright."""

# Rebuilding all the shipped adapters takes some hours on two x86-64 cores. `reader` and
# `librarian` learned from rows that differ from today's, and `referee` saw its last 910 rows only
# once, in closing passes at half the rate, so rebuilt ones will differ.
#
#   for name in reader scribe librarian editor calendar referee keeper; do
#       uv run wikiwright adapter train $name --out adapters/$name
#   done
#   uv run python -m wikiwright.training.shortlist
#   uv run python -m wikiwright.training.checker adapters/checker arena-hard-auto/ oasst-model-eval/
#   uv run python -m wikiwright.training.checker_graph    # only for another encoder
#   uv run python benchmarks/calibrate.py    # also after changing a prompt or its cases
#   uv run python -m benchmarks.engines_agree
#
# `adapter train` tokenizes as the engine does, which `mlx_lm.lora` on the same files would not.
