"""The HTTP API and its web page."""

from emolens.errors import require_extra

require_extra("serve", "fastapi", "prometheus_client", "uvicorn")
