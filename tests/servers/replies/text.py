"""Reading a prompt, and making up prose."""

import random
import re

VOCABULARY = (  # noqa: SIM905
    "branch merge review release trunk flag commit build deploy team risk change test code week"
    " morning habit queue owner rollback signal cost batch conflict pager feature customer schedule"
).split()
CHINESE_VOCABULARY = (
    "分支合并审查发布主干开关提交构建部署团队风险变更测试代码习惯队列回滚信号成本冲突客户计划"
)


def tagged(call, tag):
    """The text that the prompt holds in its last such tag."""
    found = re.findall(rf"<{tag}>\n(.*?)\n</{tag}>", call.user, re.DOTALL)
    return found[-1] if found else ""


def prose(length, seed, *, chinese=False):
    """Exactly this many words, in paragraphs of five sentences. The seed decides which."""
    dice = random.Random(seed)
    sizes = [min(10, length - done) for done in range(0, length, 10)]
    if chinese:
        sentences = ["".join(dice.choices(CHINESE_VOCABULARY, k=size)) + "。" for size in sizes]
    else:
        sentences = [" ".join(dice.choices(VOCABULARY, k=n)).capitalize() + "." for n in sizes]
    space = "" if chinese else " "
    return "\n\n".join(space.join(sentences[i : i + 5]) for i in range(0, len(sentences), 5))
