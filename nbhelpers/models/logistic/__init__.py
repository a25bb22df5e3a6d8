"""NBLogistic: logistic regression blended with Naive Bayes. Start with model.py."""
