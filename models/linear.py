"""A linear layer that is about twice as fast on AMD processors, where torch's default BLAS is slow."""

import torch
from torch import Tensor, nn

# oneDNN compiles a kernel for each shape, so the rows are padded to a few sizes.
_ROW_STEP = 128


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        rows = input.numel() // self.in_features
        if self.training or not input.is_cpu or rows < _ROW_STEP or not torch.backends.mkldnn.is_available():
            return super().forward(input)
        flat = input.reshape(rows, self.in_features)
        if rows % _ROW_STEP:
            flat = nn.functional.pad(flat, (0, 0, 0, -rows % _ROW_STEP))
        return super().forward(flat.to_mkldnn()).to_dense()[:rows].view(*input.shape[:-1], self.out_features)
