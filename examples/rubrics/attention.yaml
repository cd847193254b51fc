title: Attention and AdamW
points: 100
imports: [torch]
files: [lm/model.py, lm/optim.py]
requires: [einops]
forbid:
  - torch.nn.MultiheadAttention
  - torch.nn.functional.multi_head_attention_forward
  - torch.nn.functional.scaled_dot_product_attention
  - torch.optim.adam  # the modules, as each has a function beside its class
  - torch.optim.adamw

items:
  - {id: attention, title: Scaled dot-product attention, points: 30, public_points: 10}
  - {id: heads, title: Causal self-attention with several heads, points: 30}
  - {id: adamw, title: AdamW, points: 40, public_points: 10}

mistakes:
  scores-not-scaled:
    title: The scores are not scaled
    hint: Divide them by the square root of the size of one query.
    items: [attention]
  softmax-over-queries:
    title: The softmax runs over the queries
    hint: Each query's weights add up to 1, so the softmax runs over the keys, the last axis.
    items: [attention]
  masked-with-zero:
    title: Masked scores are set to 0
    hint: A score of 0 still gets weight from the softmax. Set it to minus infinity.
    items: [attention]
  sees-the-future:
    title: Tokens attend to later tokens
    hint: Give `attention` a mask that is true on and below the diagonal.
    items: [heads]
  heads-not-transposed:
    title: The heads are split by reshaping alone
    hint: That mixes tokens. Split the last axis, and then move the heads in front of the tokens.
    items: [heads]
  no-bias-correction:
    title: The averages are not corrected for starting at 0
    hint: Divide `m` by `1 - beta1**t`, and `v` by `1 - beta2**t`.
    items: [adamw]
  decay-in-gradient:
    title: Weight decay is added to the gradient
    hint: That is Adam with an L2 penalty. AdamW shrinks the weight itself.
    items: [adamw]
  eps-under-the-root:
    title: "`eps` is added before the square root"
    hint: Take the root first, and add `eps` to it.
    items: [adamw]
  one-step-count:
    title: All parameters share one count of steps
    hint: A parameter that is skipped falls behind, so keep `t` in `self.state[p]`.
    items: [adamw]
  learning-rate-not-from-group:
    title: The learning rate is the one that the optimiser was made with
    hint: A scheduler changes it in `self.param_groups`, so read it there at every step.
    items: [adamw]
