"""The wide-and-deep model, its sampler, its scoring kernel and the baselines."""
