"""The peer in serving.py: a plain FastAPI wrapper of the transformers pipeline.

Its 28-label head is untrained, which makes no difference to its speed.
"""

import argparse

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from transformers import AutoModelForSequenceClassification, logging, pipeline

ENCODER = "FacebookAI/roberta-base"


class Request(BaseModel):
    inputs: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    port = parser.parse_args().port
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    network = AutoModelForSequenceClassification.from_pretrained(ENCODER, num_labels=28)
    classify = pipeline("text-classification", network, tokenizer=ENCODER, top_k=None, device="cpu")
    classify("ready")
    app = FastAPI()

    # One text at a time on every core, rather than 32 threads that fight over them.
    @app.post("/predict")
    async def predict(request: Request) -> list[dict[str, str | float]]:
        return classify([request.inputs], truncation=True)[0]

    uvicorn.run(app, port=port, log_level="warning")


if __name__ == "__main__":
    main()
