"""A trial's figures, as `bench --json` prints them."""

from dataclasses import dataclass

from wikiwright.errors import WikiwrightError
from wikiwright.evaluation.bench.trial import Trial
from wikiwright.inference.engine import Usage


@dataclass(frozen=True)
class Figures:
    conversations: int
    articles: int
    failed: int
    seconds: float
    # Until the first call: servers, importing, loading the model and fitting its thresholds.
    startup_seconds: float
    # None if there was none before the end.
    first_article_seconds: float | None
    # Without start-up, which a long history pays only once.
    conversations_per_hour: float
    # Of the time from the first call to the end of the last, whether or not work was waiting.
    model_share: float
    calls_per_batch: float
    worker_gb: float
    transcript_tokens: int
    transcript_tokens_estimated: bool
    uncached_per_transcript_token: float
    output_per_transcript_token: float
    total: Usage
    stages: dict[str, Usage]


def figures_of(trial: Trial) -> Figures:
    if not (batches := trial.batches):
        raise WikiwrightError(
            f"The model answered no call, and {trial.failed:,} jobs failed. "
            "`wikiwright doctor` checks the model."
            if trial.failed
            else "These chats needed no model call, so there is nothing to time. Give others."
        )
    first_call = batches[0].ended - batches[0].seconds
    in_model = sum(batch.seconds for batch in batches)
    total = sum(trial.stages.values(), Usage())
    conversations, tokens = trial.imported.imported, max(trial.transcript_tokens, 1)
    return Figures(
        conversations=conversations,
        articles=trial.articles,
        failed=trial.failed,
        seconds=round(trial.ended - trial.began, 2),
        startup_seconds=round(first_call - trial.began, 2),
        first_article_seconds=trial.first_article and round(trial.first_article - trial.began, 1),
        conversations_per_hour=round(3600 * conversations / (trial.ended - first_call), 1),
        model_share=round(in_model / max(batches[-1].ended - first_call, in_model), 4),
        calls_per_batch=round(sum(batch.calls for batch in batches) / len(batches), 2),
        worker_gb=round(max(batch.worker_bytes for batch in batches) / 1e9, 2),
        transcript_tokens=trial.transcript_tokens,
        transcript_tokens_estimated=not trial.tokens_are_exact,
        uncached_per_transcript_token=round(
            (total.prompt_tokens - total.cached_tokens) / tokens, 3
        ),
        output_per_transcript_token=round(total.output_tokens / tokens, 3),
        total=total,
        stages=trial.stages,
    )
