"""What a notebook shows: charts, tables and computed sentences.

result_plots.py   charts of experiments: accuracies, curves, confusion matrices
term_plots.py     charts of what a model sees: words, explanations, embeddings
figure.py         the layout, colours and fonts that all charts share
report.py         sentences computed from results
tables.py         the summary of a data set, and the HTML of tables
inputs.py         loading and checking the parameters of a notebook's first cell
"""
