"""The autoencoder as published: one hidden layer, min-max inputs, no history and no intervals."""

from typing import Literal, Self

import numpy as np
import torch
from sklearn.preprocessing import MinMaxScaler
from torch.nn import functional

from thi_platform.domain.fleet import Floats
from thi_platform.imputation.fitting import BETAS, one_thread

UPDATES = 600
LEARNING_RATE = 0.03
FEWEST_COMPLETE_ROWS = 20
# The gaps start at the mean, and each pass feeds the last one's answers back in.
PASSES = 2


class PlainAutoencoder:
    """`fit` and `transform` take (rows, columns) with NaN for the gaps."""

    def __init__(
        self, seed: int, loss: Literal["cross_entropy", "squared"] = "cross_entropy", weight_decay: float = 1e-3
    ) -> None:
        self.seed, self.loss, self.weight_decay = seed, loss, weight_decay

    @one_thread()
    def fit(self, table: Floats) -> Self:
        """On the complete rows. Real fleets have almost none, and then on every row's known cells."""
        self.scaler = MinMaxScaler(clip=True).fit(table)
        scaled = torch.tensor(self.scaler.transform(table), dtype=torch.float32)
        self.means = scaled.nanmean(0)
        complete = ~scaled.isnan().any(1)
        scaled = scaled[complete] if complete.sum() >= FEWEST_COMPLETE_ROWS else scaled
        known = ~scaled.isnan()
        x = scaled.where(known, self.means)

        generator, columns = torch.Generator().manual_seed(self.seed), table.shape[1]
        hidden = max(columns // 3, 1)
        self.matrices = [
            0.3 * torch.randn(shape, generator=generator) for shape in ((hidden, columns), (columns, hidden))
        ]
        self.biases = [torch.zeros(hidden), self.means.logit(0.01)]
        weights = [each.requires_grad_() for each in (*self.matrices, *self.biases)]
        optimiser = torch.optim.Adam(weights, LEARNING_RATE, BETAS, fused=True)
        for _ in range(UPDATES):
            optimiser.zero_grad()
            self._objective(x, known).backward()
            optimiser.step()
        return self

    @one_thread()
    @torch.no_grad()
    def transform(self, table: Floats) -> Floats:
        """Observed values come back untouched."""
        scaled = torch.tensor(self.scaler.transform(table), dtype=torch.float32)
        x = scaled.where(~scaled.isnan(), self.means)
        for _ in range(PASSES):
            x = scaled.where(~scaled.isnan(), self._reconstruct(x))
        return np.where(np.isnan(table), self.scaler.inverse_transform(x.numpy()), table)

    def _reconstruct(self, x: torch.Tensor) -> torch.Tensor:
        """Equations 8 and 9."""
        hidden = functional.linear(x, self.matrices[0], self.biases[0]).tanh()
        return functional.linear(hidden, self.matrices[1], self.biases[1]).sigmoid()

    def _objective(self, x: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
        """Equations 10 and 11, as a mean over rows. The printed equation 11 has a stray minus sign."""
        measure = functional.binary_cross_entropy if self.loss == "cross_entropy" else functional.mse_loss
        error = (measure(self._reconstruct(x), x, reduction="none") * known).sum(1).mean()
        return error + self.weight_decay * sum(matrix.square().sum() for matrix in self.matrices)
