title: A CNN that recognises shapes
points: 100
imports: [torch]
files: [classifier.py, model.pt]
limits: {file_mb: 50, call_seconds: 20, total_seconds: 90}

items:
  - {id: checkpoint, title: A network that loads from its checkpoint, points: 10, public_points: 10}
  - {id: steady, title: Predictions that depend on the image alone, points: 10}
  - {id: accuracy, title: Accuracy on held-out images, points: 80}

mistakes:
  weights-not-loaded:
    title: The saved weights are not loaded
    hint: "`torch.load` only reads the file. Pass what it returns to `model.load_state_dict`."
    items: [checkpoint, accuracy]
  not-labels:
    title: "`predict` does not return one label for each image"
    hint: The network gives four scores for an image. Its label is their `argmax`.
    items: [steady, accuracy]
  inaccurate:
    title: Too many new images get the wrong label
    hint: >-
      Measure `predict` itself on images that you did not train on. If it does worse than your training
      script, see that both scale the pixels alike. If not, train on more images, or for longer.
    items: [accuracy]
