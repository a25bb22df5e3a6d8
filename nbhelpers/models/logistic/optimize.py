"""L-BFGS for millions of parameters. SciPy's needs float64, which would double their memory."""

from collections import deque
from collections.abc import Callable

import numpy as np

HISTORY_SIZE = 2
MAX_ITERATIONS, MIN_STEP = 200, 1e-6


def minimize_loss(loss_and_gradient: Callable, x: np.ndarray, tolerance: float) -> np.ndarray:
    """Minimize, updating `x` in place, until the relative loss decrease is below `tolerance`."""
    history: deque = deque()
    loss, gradient = loss_and_gradient(x)
    for iteration in range(MAX_ITERATIONS):
        if not gradient.any():
            break
        step = _compute_step(loss, gradient, history)
        if len(history) == HISTORY_SIZE:
            history.popleft()
        x += step
        new_loss, new_gradient = loss_and_gradient(x)
        while new_loss > loss and abs(step).max() > MIN_STEP:  # backtracking line search
            x -= 0.75 * step
            step *= 0.25
            new_loss, new_gradient = loss_and_gradient(x)
        gradient_change = np.subtract(new_gradient, gradient, out=gradient)
        curvature = float(np.vdot(step, gradient_change))
        if curvature <= 0 or (iteration > 1 and loss - new_loss < tolerance * new_loss):
            break
        history.append((step, gradient_change, curvature))
        loss, gradient = new_loss, new_gradient
    return x


def _compute_step(loss: float, gradient: np.ndarray, history: deque) -> np.ndarray:
    """Apply the inverse Hessian approximation to the negative gradient: the two-loop recursion."""
    step = -gradient
    if not history:
        return step / max(1.0, float(np.vdot(step, step)) / loss, float(abs(step).max()))
    alphas = []
    for past_step, gradient_change, curvature in reversed(history):
        alphas.append(np.vdot(past_step, step) / curvature)
        step -= alphas[-1] * gradient_change
    _, gradient_change, curvature = history[-1]
    step *= curvature / np.vdot(gradient_change, gradient_change)
    for (past_step, gradient_change, curvature), alpha in zip(history, alphas[::-1], strict=True):
        step += (alpha - np.vdot(gradient_change, step) / curvature) * past_step
    return step
