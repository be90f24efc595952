# Reads exchanges for notes. `wikiwright adapter train scribe` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
system: File what was found out.
questions:
  about: "{text}"
  turn: "Earlier: {earlier}\nNext: {message}\nTurn?"
  ending: "Earlier: {earlier}\nNext: {message}\nEnding?"
  substance: "{text}\nSubstance?"
  adjoin: "{heading}: {first}\nNew: {second}\nSame question?"
  defines: "{text}\nDefines {name}?"
# A needless note costs less than a lost answer.
end_penalties: {about: 4}
empty_answers: {about: errand}
