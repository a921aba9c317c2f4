"""After train.py: fits the second opinion and the threshold, in ten minutes. Needs scikit-learn.

python training/tone/train_second_opinion.py DATA
"""

import sys
from pathlib import Path

import corpus
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from earmark.memory.alerts import passages
from earmark.models.danger import SECOND_OPINION, DangerHead, closely, likeness
from earmark.models.entailment import CrossEncoderEntailment
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.tone import Tone
from earmark.settings import Settings

HARD, ASKED, SHARE, VOTES, REDRAWS = 2000, 300, 0.7, 3, 3
FALSE_ALARMS = 1 / 600
"""Of all the MSC turns that it has not learnt from, the benchmark's among them."""


def main(data):
    read, cache = corpus.read(data), ModelCache(Settings().models)
    encoder = CrossEncoderEntailment(cache).encoder
    tone = Tone(load_minilm(cache))

    def saved(bias):
        np.savez_compressed(SECOND_OPINION, weight=weight, bias=bias, known=known, votes=votes)
        return DangerHead(tone, encoder)

    hard = sorted(read.chat, key=lambda text: tone.danger(text)[0])[-HARD:]
    hard += 3 * sorted(corpus.asked(), key=lambda text: tone.danger(text)[0])[-ASKED:]
    rows = [*read.written, *corpus.drawn(read.chat), *((text, corpus.NONE) for text in hard)]
    inputs = np.array([closely(text, encoder) for text, _ in rows])
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    model = LogisticRegression(C=0.005, max_iter=300)
    truth = [kind != corpus.NONE for _, kind in rows]
    model.fit((inputs - centre) / scale, truth)
    weight = (SHARE * model.coef_[0] / scale).astype(np.float32)

    # It goes by likeness, so it needs the plain wordings in many more of their forms.
    rows += sorted({row for _ in range(REDRAWS) for row in corpus.drawn(read.chat)})
    truth = [kind != corpus.NONE for _, kind in rows]
    meanings = np.array([tone.meaning(text) for text, _ in rows])
    machine = SVC(C=4, kernel=likeness).fit(meanings, truth)
    known = meanings[machine.support_]
    known = np.rint(127 * known / np.abs(known).max(axis=1, keepdims=True)).astype(np.int8)
    votes = (VOTES * machine.dual_coef_[0]).astype(np.float32)

    head = saved(0)
    odds = sorted(
        max(map(head.judge, passages(t)), default=[-np.inf])[0] for t in read.unseen_turns
    )
    head = saved(-odds[-round(len(odds) * FALSE_ALARMS) - 1])
    alarms = [(kind != corpus.NONE, bool(head.kind(passages(t)))) for t, kind in read.unseen]
    caught, alike = (np.mean([a for real, a in alarms if real == which]) for which in (True, False))
    print(f"It alerts on {caught:.1%} of unseen dangers, and {alike:.1%} of what sounds alike")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
