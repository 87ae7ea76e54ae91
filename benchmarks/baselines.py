"""What simulation speed is measured against: each model as a plain NumPy loop, and as a bare numba loop.

Both get one participant's items and labels ready made (−1 for a test trial), and return P(B) for each trial.
The bare loops are fixed to two dimensions and two categories.
"""

import math

import numpy as np
from numba import njit


def numpy_alcove(x, labels, nodes, c=5.82, phi=1.95, attention_rate=0.986, weight_rate=0.0754):
    attention, weights, p = np.full(2, 0.5), np.zeros((2, len(nodes))), np.empty(len(x))
    for t, label in enumerate(labels):
        gap = np.abs(nodes - x[t])
        activation = np.exp(-c * gap @ attention)
        o = weights @ activation
        odds = np.exp(phi * o)
        p[t] = odds[1] / odds.sum()
        if label >= 0:
            error = np.where(np.arange(2) == label, np.maximum(1, o), np.minimum(-1, o)) - o
            attention = np.maximum(attention - attention_rate * c * (error @ weights * activation) @ gap, 0)
            weights += weight_rate * np.outer(error, activation)
    return p


@njit
def bare_alcove(x, labels, nodes, c=5.82, phi=1.95, attention_rate=0.986, weight_rate=0.0754):
    a0, a1, p = 0.5, 0.5, np.empty(len(x))
    wa, wb, activation = np.zeros(len(nodes)), np.zeros(len(nodes)), np.empty(len(nodes))
    for t in range(len(x)):
        oa = ob = 0.0
        for j in range(len(nodes)):
            activation[j] = math.exp(-c * (a0 * abs(nodes[j, 0] - x[t, 0]) + a1 * abs(nodes[j, 1] - x[t, 1])))
            oa, ob = oa + wa[j] * activation[j], ob + wb[j] * activation[j]
        p[t] = 1 / (1 + math.exp(phi * (oa - ob)))
        if labels[t] >= 0:
            ea = (max(1.0, oa) if labels[t] == 0 else min(-1.0, oa)) - oa
            eb = (max(1.0, ob) if labels[t] == 1 else min(-1.0, ob)) - ob
            g0 = g1 = 0.0
            for j in range(len(nodes)):
                blame = (ea * wa[j] + eb * wb[j]) * activation[j]
                g0, g1 = g0 + blame * abs(nodes[j, 0] - x[t, 0]), g1 + blame * abs(nodes[j, 1] - x[t, 1])
                wa[j] += weight_rate * ea * activation[j]
                wb[j] += weight_rate * eb * activation[j]
            a0, a1 = max(a0 - attention_rate * c * g0, 0.0), max(a1 - attention_rate * c * g1, 0.0)
    return p


def numpy_isw(x, labels, _, c=10.0, shared_rate=0.01, exemplar_rate=0.1, combination=0.5):
    shared, own, p, n = np.full(2, 0.5), np.full((len(x), 2), 0.5), np.empty(len(x)), 0
    for t, label in enumerate(labels):
        gap = np.abs(x[:n] - x[t])
        a = np.maximum(1 - gap, 0) ** combination
        f = a * np.maximum(own[:n] - 0.5, 0) + (1 - a) * np.maximum(shared - 0.5, 0)
        f[f.sum(axis=1) == 0] = 1
        s = np.exp(-c * np.sqrt((f * gap**2).sum(axis=1) / f.sum(axis=1)))
        p[t] = s @ labels[:n] / s.sum() if n else 0.5
        if label >= 0:
            step, target = (1 - s)[:, None] * np.exp(-c * gap), (labels[:n] == label)[:, None]
            own[:n] += exemplar_rate * step * (target - own[:n])
            kept = np.cumprod(np.vstack([np.ones(2), 1 - shared_rate * step[::-1]]), axis=0)[::-1]  # oldest first
            shared, n = shared * kept[0] + (shared_rate * step * target * kept[1:]).sum(axis=0), n + 1
    return p


@njit
def bare_isw(x, labels, _, c=10.0, shared_rate=0.01, exemplar_rate=0.1, combination=0.5):
    v0, v1, own, s, p, n = 0.5, 0.5, np.full((len(x), 2), 0.5), np.empty(len(x)), np.empty(len(x)), 0
    for t in range(len(x)):
        total = to_b = 0.0
        for y in range(n):
            d0, d1 = abs(x[y, 0] - x[t, 0]), abs(x[y, 1] - x[t, 1])
            a0, a1 = max(1 - d0, 0.0) ** combination, max(1 - d1, 0.0) ** combination
            f0 = a0 * max(own[y, 0] - 0.5, 0.0) + (1 - a0) * max(v0 - 0.5, 0.0)
            f1 = a1 * max(own[y, 1] - 0.5, 0.0) + (1 - a1) * max(v1 - 0.5, 0.0)
            f = f0 / (f0 + f1) if f0 + f1 > 0 else 0.5
            s[y] = math.exp(-c * math.sqrt(f * d0 * d0 + (1 - f) * d1 * d1))
            total, to_b = total + s[y], to_b + s[y] * labels[y]
        p[t] = to_b / total if n else 0.5
        if labels[t] >= 0:
            for y in range(n):
                step0 = (1 - s[y]) * math.exp(-c * abs(x[y, 0] - x[t, 0]))
                step1 = (1 - s[y]) * math.exp(-c * abs(x[y, 1] - x[t, 1]))
                target = 1.0 * (labels[y] == labels[t])
                v0, v1 = v0 + shared_rate * step0 * (target - v0), v1 + shared_rate * step1 * (target - v1)
                own[y, 0] += exemplar_rate * step0 * (target - own[y, 0])
                own[y, 1] += exemplar_rate * step1 * (target - own[y, 1])
            n += 1
    return p
