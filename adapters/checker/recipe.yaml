# A second opinion on `verify`. `python -m wikiwright.training.checker` rebuilds it.
# The encoder already knows entailment in many languages. The adapter teaches it who "the user" is,
# that asking is not having, and what will not last.
model: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
layers: 12
rank: 16
scale: 2
learning_rate: 0.0004
epochs: 2
weight: 0.6
