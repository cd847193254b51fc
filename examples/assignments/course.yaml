title: Deep learning from the parts
languages: [en]
first: [backprop, attention, cnn, training]
