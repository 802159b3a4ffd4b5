"""The detector `hf:MODEL`: any object detection model that transformers loads."""

from pathlib import Path

from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import InputError

_LEAST_SCORE = 0.5


class HuggingFaceDetector:
    """Runs a model on the GPU if there is one. No code of the model's own is run.

    Args:
        model: Its name on the Hugging Face hub, or its folder.
    """

    def __init__(self, model: str) -> None:
        if not model:
            raise InputError("hf: needs a model's name or folder, as in hf:facebook/detr-resnet-50")
        try:
            import torch
            from transformers import AutoImageProcessor, AutoModelForObjectDetection

            source = str(Path(model).expanduser()) if model.startswith("~") else model
            self._processor = AutoImageProcessor.from_pretrained(source, trust_remote_code=False)
            network = AutoModelForObjectDetection.from_pretrained(source, trust_remote_code=False)
        except ImportError as error:
            raise InputError(
                f"hf:{model} needs the extra `detect`: pip install '.[detect]' in a clone"
                f" ({_first_line(error)})"
            ) from error
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load hf:{model}: {_first_line(error)}") from error
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._labels: dict[int, str] = dict(network.config.id2label)
        self.class_names = tuple(self._labels.values())

    def __call__(self, image: Image) -> list[tuple[float | str, ...]]:
        import torch

        # A model of no fixed size would have the picture enlarged, at many times the cost.
        size = self._processor.size
        is_enlarged = min(image.shape[:2]) < (size.get("shortest_edge") or 0)
        options = {"do_resize": False} if is_enlarged else {}
        inputs = self._processor(images=image, return_tensors="pt", **options)
        with torch.inference_mode():
            outputs = self._network(**inputs.to(self._network.device))
        (found,) = self._processor.post_process_object_detection(
            outputs, threshold=_LEAST_SCORE, target_sizes=[image.shape[:2]]
        )
        columns = (found[key].tolist() for key in ("boxes", "scores", "labels"))
        return [
            (*corners, score, self._labels[label])
            for corners, score, label in zip(*columns, strict=True)
        ]


def _first_line(error: Exception) -> str:
    return f"{str(error).strip().partition(chr(10))[0]:.200}"
