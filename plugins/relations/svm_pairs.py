"""A linear SVM on the words around a pair: the baseline that trains in seconds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.svm import LinearSVC
from torch import Tensor

from ddizoo.features import Batch, Example, Sentence, blinded_words
from ddizoo.tasks import EstimatorModel, RelationModel

FEATURES = 2**18
CONTEXT = 12


def features(sentence: Sentence) -> Iterator[list[str]]:
    """For each pair, the words and bigrams before, between and after its mentions, and the shape of the gap."""
    words, places = blinded_words(sentence)
    for (one, other), (first, second) in zip(sentence.pairs.tolist(), places.tolist(), strict=True):
        between = words[first + 1 : second]
        drugs = between.count("<drugN>")
        # Without its other drugs and commas, every member of a list has the same context.
        before, plain, after = (
            [word for word in part if word not in ("<drugN>", ",")]
            for part in (words[max(0, first - 60) : first], between, words[second + 1 : second + 60])
        )
        found = [f"gap {len(plain).bit_length()}", f"drugs {min(drugs, 4)} {min(len(plain), 3)}"]
        found += [f"same {sentence.names[one] == sentence.names[other]}", f"exactly {' '.join(between[:5])}"]
        found += [f"left {words[first - 1 : first]}", f"right {words[second + 1 : second + 2]}"]
        for name, part in (("before", before[-CONTEXT:]), ("between", plain), ("after", after[:CONTEXT])):
            found += [f"{name} {word}" for word in part] + [f"{name} {a} {b}" for a, b in pairwise(["^", *part, "$"])]
        yield found


class SvmPairs(RelationModel, EstimatorModel):
    """One-against-rest linear SVMs on hashed features. Its scores are a softmax of margins, and not calibrated.

    Args:
        c: The inverse strength of regularisation.
    """

    weights: Tensor
    bias: Tensor

    def __init__(self, *, c: float = 2.0, **options: Any) -> None:
        super().__init__(**options)
        self.c, self.featuriser = c, self._hashed
        self.register_buffer("weights", torch.zeros(FEATURES, self.classes))
        self.register_buffer("bias", torch.zeros(self.classes))

    def _hashed(self, sentences: Sequence[Sentence]) -> Iterator[Example]:
        hasher = FeatureHasher(FEATURES, input_type="string", alternate_sign=False)
        matrix = hasher.transform(found for sentence in sentences for found in features(sentence))
        numbers = np.concatenate([sentence.numbers for sentence in sentences])[:, None]
        for number, columns in zip(numbers, np.split(matrix.indices, matrix.indptr[1:-1]), strict=True):
            yield {"tokens": columns, "values": np.full(len(columns), len(columns) ** -0.5, np.float32), "pair": number}

    def fit_estimator(self, examples: list[Example]) -> None:
        examples = [example for example in examples if example["target"][0] >= 0]
        values, columns, targets = (
            np.concatenate([e[key] for e in examples]) for key in ("values", "tokens", "target")
        )
        rows = np.cumsum([0, *(len(example["tokens"]) for example in examples)])
        self.bias.fill_(-100)  # a class with no example is never predicted
        if len(classes := np.unique(targets)) == 1:
            self.bias[classes[0]] = 0
            return
        matrix = csr_matrix((values, columns, rows), (len(examples), FEATURES))
        svm = LinearSVC(C=self.c, tol=1e-2, random_state=0)
        svm.fit(matrix, targets, sample_weight=np.where(targets > 0, self.positive_weight, 1))
        weights, bias = self.weights.new_tensor(svm.coef_.T), self.bias.new_tensor(svm.intercept_)
        if len(classes) == 2:  # scikit-learn then keeps one margin
            weights, bias = torch.cat([-weights, weights], 1), torch.cat([-bias, bias])
        self.weights[:, classes], self.bias[classes] = weights, bias

    def forward(self, batch: Batch) -> Tensor:
        return (self.weights[batch["tokens"]] * batch["values"][..., None]).sum(1) + self.bias
