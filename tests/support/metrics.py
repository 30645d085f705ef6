"""A server's Prometheus metrics, by name and labels."""

from prometheus_client.parser import text_string_to_metric_families


def samples(auditor):
    text = auditor.get("/metrics", headers={"Connection": "close"}).text
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
