"""Choose mixed precision wherever the hardware makes it faster."""

from typing import Literal

import torch

from ddizoo.errors import unknown

Precision = Literal["auto", "32-true", "bf16-mixed", "16-mixed"]
DTYPES = {"32-true": None, "32": None, "bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}


def fastest(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    # Without bf16 instructions a CPU emulates them, many times slower than fp32.
    return "bf16-mixed" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "32-true"


def autocast(precision: Precision, device: torch.device) -> torch.autocast:
    name = fastest(device) if precision == "auto" else str(precision)
    if name not in DTYPES:
        raise unknown("precision", name, ["auto", *DTYPES])
    return torch.autocast(device.type, DTYPES[name], enabled=DTYPES[name] is not None)
