"""What a learner may type for each word that a handout asks for.

Use it as `answer.word("capacity", "optimisation", synonyms=SYNONYMS)`.
"""


def phrases(stems: str, endings: str = "") -> list[str]:
    """Each stem by itself and with each ending. Both lists are separated by commas."""
    return [f"{stem} {ending}" for stem in stems.split(",") for ending in ["", *endings.split(",")]]


FUNCTION = "function, map, 函数, 的函数, 映射, 变换"
FAILURE = (
    "failure, failed, problem, issue, error, bug, 失败, 问题, 的问题, 错误, 有误, 不足, 不够, 原因"
)
START = "init, initialisation, start, scheme, weights, 初始化, 方案, 权重"
NETWORK = "network, net, model, one, 网络, 的网络, 模型"
LOSS = "loss, val loss, validation loss, of val loss, 损失, 验证损失"
SPLIT = "set, split, data, 集, 数据"

SYNONYMS = {
    # Kinds of function
    "affine": phrases("affine, linear, straight line, line, 仿射, 线性, 直线, 一次", FUNCTION),
    "piecewise-affine": phrases(
        "piecewise affine, piecewise linear, piecewise, 分段仿射, 分段线性, 分片线性, 分段, 折线",
        FUNCTION,
    ),
    "smooth-bounded": phrases(
        "smooth bounded, smooth and bounded, smooth & bounded, bounded smooth, bounded and smooth, "
        "光滑且有界, 光滑有界, 平滑且有界, 平滑有界, 有界光滑, 有界且光滑, 有界平滑, 有界且平滑",
        FUNCTION,
    ),
    # Causes of a failed run
    "capacity": phrases(
        "capacity, model capacity, insufficient capacity, lack of capacity, expressiveness, "
        "expressivity, 表达能力, 表示能力, 容量, 模型容量, 模型表达能力",
        FAILURE,
    ),
    "optimisation": phrases("optimisation, optimiser, 优化, 最优化, 优化器", FAILURE),
    "implementation": phrases("implementation, code, bug, 实现, 代码, 代码实现, 程序", FAILURE),
    # Initial weights
    "zeros": phrases(
        "zeros, zero, zeroes, all zeros, all zero, 0, 全零, 全 0, 全为 0, 全为零, 零", START
    ),
    "random": phrases("random, small random, 随机, 小随机, 随机小", START),
    "large": phrases("large, big, large random, 大, 较大, 过大, 大随机, 随机大, 大方差", START),
    # Experiments
    "wide": phrases("wide, wider, shallow, 宽, 较宽, 浅, 宽而浅, 浅而宽", NETWORK),
    "deep": phrases("deep, deeper, narrow, 深, 较深, 窄, 深而窄, 窄而深", NETWORK),
    "mean": phrases("mean, average, avg, 平均, 平均值, 平均数, 均值", LOSS),
    "median": phrases("median, 中位数, 中值", LOSS),
    "best": phrases("best, min, minimum, lowest, 最好, 最佳, 最优, 最小, 最低", f"值, {LOSS}"),
    "train": phrases("train, training, 训练", SPLIT),
    "interpolation": phrases("interpolation, interp, 插值, 内插", SPLIT),
    "extrapolation": phrases("extrapolation, extrap, 外推, 外插", SPLIT),
}
