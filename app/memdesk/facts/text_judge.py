"""Answers the claims that are about text in the project, searching once for all of them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from memdesk.facts import file_roles, text_claims
from memdesk.facts.code_search import CodeSearch
from memdesk.facts.mentions import Mention, is_plain_word, names_a_task
from memdesk.facts.search_index import Conclusion, SearchIndex
from memdesk.facts.verdicts import no_claim
from memdesk.facts.working_tree import WorkingTree
from memdesk.model.claims import Claim, ClaimKind, ClaimState
from memdesk.model.progress import Progress
from memdesk.storage.git.history import UNCOMMITTED, Commit
from memdesk.text.lines import digest

IN_MANIFESTS = (ClaimKind.COMMAND, ClaimKind.VERSION)
_RARE_FILES = 12  # A change to a name that more files have says little about one entry.


class Question(NamedTuple):
    mention: Mention
    since: int  # How many commits came after it was written.
    documents: tuple[str, ...]  # That its entry names, and so may quote from.


def _answer_of(claim: Claim) -> dict[str, Any]:
    """The fields that judging it has set. The others say where an entry has it."""
    unset = Claim._field_defaults
    return {name: value for name in unset if (value := getattr(claim, name)) != unset[name]}


class TextJudge:
    def __init__(
        self,
        tree: WorkingTree,
        questions: Iterable[Question],
        index: SearchIndex,
        progress: Progress,
    ) -> None:
        self._history = tree.repository.history
        self._known = index.conclusions
        in_code, in_manifests = dict[str, int](), dict[str, int]()
        for question in questions:
            (claim, key, *_), since = question.mention, question.since
            if claim.kind in IN_MANIFESTS:
                in_manifests[key] = max(since, in_manifests.get(key, 0))
            elif self._name(question) not in self._known:
                in_code[key] = max(since, in_code.get(key, 0))
        self._code = index.search(tree, in_code, progress)
        self._manifests = CodeSearch(
            tree, in_manifests, file_roles.is_searched_manifest, progress, fold_case=True
        )
        total = len(self._history.timeline)
        index.note_lacking(self._manifests, total)
        # How many of the newest commits this clone can show in full.
        self.readable = total - max(index.lacking.values(), default=0)

    def _name(self, question: Question) -> str:
        """Counts the commits before it, since that number stays the same as more are made."""
        claim, earlier = question.mention.claim, len(self._history.timeline) - question.since
        documents = question.documents if claim.kind is ClaimKind.QUOTE else ()
        return digest(claim.kind, claim.text, str(earlier), *documents, length=20)

    def judge(self, question: Question) -> tuple[Claim, list[Commit]]:
        """The claim, and the later commits that touched what it speaks of."""
        mention = question.mention
        if mention.claim.kind in IN_MANIFESTS:
            return self._in_manifests(mention, question.since), []
        if (name := self._name(question)) not in self._known:
            claim, commits = self._in_code(question)
            ids = [commit.id for commit in commits]
            self._known[name] = Conclusion(mention.key, claim.file, _answer_of(claim), ids)
        known, timeline, order = self._known[name], self._history.timeline, self._history.order
        claim = mention.claim._replace(**known.answer)
        return (
            claim._replace(state=ClaimState(claim.state)),
            [timeline[order[each]] if each else UNCOMMITTED for each in known.commits],
        )

    def _in_manifests(self, mention: Mention, since: int) -> Claim:
        if mention.claim.kind is ClaimKind.VERSION:
            return text_claims.judge_version(mention, self._manifests, since)
        claim = text_claims.judge_task(mention, self._manifests, since)
        return no_claim(mention) if claim.lacking and not names_a_task(claim.text) else claim

    def _in_code(self, question: Question) -> tuple[Claim, list[Commit]]:
        (mention, since, documents), search = question, self._code
        widespread = len(search.now.get(mention.key, ())) > _RARE_FILES
        if mention.claim.kind is ClaimKind.QUOTE:
            claim = text_claims.judge_quote(mention, search, since, documents)
        elif mention.claim.kind is ClaimKind.VALUE:
            claim = text_claims.judge_value(mention, search, since)
        elif widespread and is_plain_word(mention.key):
            claim = no_claim(mention)
        else:
            claim = text_claims.judge_name(mention, search, since)
        if widespread or claim.state is not ClaimState.FOUND:
            return claim, []
        changes = [
            change
            for change in search.changes.get(mention.key, ())
            if change.commit.position < since and not file_roles.is_prose(change.file)
        ]
        claim = claim._replace(touched_file=changes[0].file) if changes else claim
        return claim, [change.commit for change in changes]
