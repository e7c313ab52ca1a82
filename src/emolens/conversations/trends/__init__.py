"""`emolens trends`: shares of emotions overall, by group and over time, and what stands out."""

from emolens.conversations.trends.analysis import trends
from emolens.conversations.trends.findings import Trends

__all__ = ["Trends", "trends"]
