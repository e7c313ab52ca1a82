"""Prometheus metrics. Their labels come from fixed sets, never from a request."""

from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.batch_texts = Histogram(
            "emolens_batch_texts",
            "Texts in each shared batch.",
            buckets=[2**power for power in range(9)],
            registry=self.registry,
        )
        self.queue = Gauge(
            "emolens_queue_requests",
            "Requests waiting or running.",
            ["lane"],
            registry=self.registry,
        )
        seconds = Histogram(
            "emolens_request_seconds",
            "Time from a request's headers to the end of its answer.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.request_seconds = cache(seconds.labels)
