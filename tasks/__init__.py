"""The Celery app and one task per atomic call."""
