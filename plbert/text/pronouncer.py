"""Wraps a G2P for the pipeline: corrects its notation, checks each word, and applies the lexicon."""

import re
import unicodedata

import regex
from rapidfuzz.distance import Levenshtein

from plbert.maps.symbols import JOINER
from plbert.text import back_ends
from plbert.text.align import VOWELS
from plbert.text.characters import has_inner_capital
from plbert.text.espeak import Espeak, as_espeak_expects
from plbert.text.g2p import G2P, Plugin, Verbatim
from plbert.text.rewriting import Rewriter, SoundRules
from plbert.text.spec import ESPEAK, VERBATIM, TextSpec

_CARRIER = "tatatatata"
_LONGEST_WORD = 100
_LONGEST_PHRASE = 6
_RECITED_STRESSES = 4
_REMEMBERED_WORDS = 500_000
_ACUTE = "\u0301"
_NOT_IPA = regex.compile(r"[^a-z \p{Ll}\p{Lm}\p{Lo}\p{M}˥-˩˞]|[^\p{Latin}\p{Common}\p{Inherited}βθχᵝ]")
# Nobody reads a dividing bar or a trade mark aloud.
_MUST_SOUND = regex.compile(r"(?![|¦®™])[\p{N}\p{S}\p{Lu}\p{Ll}\p{Lo}%‰§&@#]")
_SUFFIX = re.compile("(.+?)['-](.+)")
_VOWEL = re.compile(f"[{VOWELS}]")


class Pronouncer:
    def __init__(self, spec: TextSpec, g2p: G2P | None = None) -> None:
        self.spec, self.g2p = spec, g2p or _open_g2p(spec)
        self._revised, self._is_espeak = spec.revision > 1, spec.g2p == ESPEAK
        self._letters = spec.rules.letters | ({_ACUTE: ""} if spec.rules.stressed_vowels else {})
        names = sorted(spec.notation, key=len, reverse=True)
        self._notation = re.compile("|".join(map(re.escape, names)) or "(?!)")
        self._before, self._after = Rewriter(spec.rules.before_g2p), Rewriter(spec.rules.after_g2p)
        self._sound_rules = SoundRules(spec.rules) if spec.rules.sounds else None
        self.remembered: dict[str, str] = {}
        self._audible: set[str] = set()
        self._ipa: set[str] = set()
        self._recited: dict[str, bool] = {}
        # Some voices spell the carrier word letter by letter, and can't use it.
        self._reads_carrier = not (self._revised and self._is_espeak and " " in self(_CARRIER))

    def __call__(self, text: str) -> str:
        for written, read in self._letters.items():
            text = text.replace(written, read)
        if not self._sound_rules:
            return self._by_g2p(text)
        return " ".join(self._sound_rules(text, self._by_g2p).split())

    def _by_g2p(self, text: str) -> str:
        text = self._before(text)
        phonemes = self.g2p(as_espeak_expects(text) if self._revised and self._is_espeak else text)
        for wrong, right in self.spec.rules.phonemes.items():
            phonemes = phonemes.replace(wrong, right)
        if self._notation.search(phonemes):
            phonemes = self._notation.sub(lambda name: self.spec.notation[name[0]], phonemes)
        return " ".join(self._after(phonemes).split())

    def alone(self, word: str) -> str | None:
        """How the word sounds by itself, or None if it can't be read."""
        if len(word) > _LONGEST_WORD:
            return None
        sounds = self(word)
        if self._is_espeak:
            # Alone, espeak-ng reads a one-letter word as the letter's name, and an acronym as a shouted word.
            if len(word) == 1 and word.isalpha():
                sounds = self(f"{word} {word}").removesuffix(f" {sounds}")
            elif has_inner_capital(word) and self._reads_carrier:
                sounds = self(f"{word} {_CARRIER}").rpartition(" ")[0] or sounds
        if self._is_misread(word, sounds) and not self.look_up([word])[0]:
            return None
        if len(self.remembered) >= _REMEMBERED_WORDS:
            self.remembered.clear()
        self.remembered[word] = sounds
        return sounds

    def has_notation(self, phonemes: str) -> bool:
        """Whether espeak-ng wrote something that is not IPA."""
        if not (self._revised and self._is_espeak) or self._ipa.issuperset(phonemes):
            return False
        self._ipa.update(symbol for symbol in phonemes if not _NOT_IPA.match(symbol))
        return not self._ipa.issuperset(phonemes)

    def overrides(self, words: list[str], heard: list[str]) -> list[str | None]:
        """For each word, its phonemes by the lexicon or by a stress mark in its spelling, if any."""
        listed = self.look_up(words) if self.spec.lexicon else [None] * len(words)
        pairs = zip(listed, words, heard, strict=True)
        return [sounds or (self._stressed(word, spoken) if _ACUTE in word else None) for sounds, word, spoken in pairs]

    def look_up(self, words: list[str]) -> list[str | None]:
        """Finds the words in the lexicon. Where entries overlap, the longest phrase wins."""
        keys, lexicon = [*map(self.spec.rules.fold, words)], self.spec.lexicon
        listed: list[str | None] = []
        while (at := len(listed)) < len(keys):
            phrases = (" ".join(keys[at:end]) for end in range(min(len(keys), at + _LONGEST_PHRASE), at + 1, -1))
            phrase = next((phrase for phrase in phrases if phrase in lexicon), None)
            entry = lexicon.get(words[at]) or lexicon.get(keys[at])
            listed += lexicon[phrase].split() if phrase else [entry or self._with_suffix(words[at])]
        return listed

    def _with_suffix(self, word: str) -> str | None:
        """An entry's phonemes, and then what the G2P says for the suffix."""
        parts = _SUFFIX.fullmatch(word)
        if not parts or self.spec.long_phones:
            return None
        stem = parts[1] if parts[1] in self.spec.lexicon else self.spec.rules.fold(parts[1])
        if stem not in self.spec.lexicon or not (self._revised or stem in self.spec.added_words):
            return None
        alone, whole = (re.sub("[ˈˌ]", "", self(text)) for text in (parts[1], word))
        cut = min(range(len(whole) + 1), key=lambda at: (Levenshtein.distance(alone, whole[:at]), abs(at - len(alone))))
        return self.spec.lexicon[stem] + whole[cut:]

    def _stressed(self, word: str, sounds: str) -> str | None:
        full, reduced = self.spec.rules.stressed_vowels, self.spec.rules.reduced_vowels
        folded = self.spec.rules.fold(word)
        letters = [letter for letter in folded if letter in full]
        marked = sum(letter in full for letter in folded[: folded.index(_ACUTE)]) - 1
        vowels = list(re.finditer(f"([ˈˌ]?)({_VOWEL.pattern})", sounds))
        if not full or marked < 0 or len(vowels) != len(letters) or vowels[marked][1] == "ˈ":
            return None
        for index, vowel in reversed(list(enumerate(vowels))):
            new = "ˈ" + full[letters[index]] if index == marked else reduced.get(vowel[2], vowel[2])
            sounds = sounds[: vowel.start()] + new + sounds[vowel.end() :]
        return sounds

    def _is_misread(self, word: str, sounds: str) -> bool:
        """Whether espeak-ng wrote '?' for a sound, or read out the name or code of a letter that it doesn't know."""
        if self._revised and self.spec.g2p in (ESPEAK, *back_ends.BACK_ENDS) and self._has_silent_part(word, sounds):
            return True
        if not self._is_espeak:
            return False
        if "?" in sounds or self.has_notation(sounds) or (not sounds and word.isalnum()):
            return True
        if self.spec.revision > 2 and not word.isascii() and any(map(self._is_recited, word)):
            return True
        if word.isascii() or len(sounds) < 2 * len(word) or word.isupper() or regex.search(r"[\p{N}\p{S}%/&]", word):
            return False
        return len(sounds) > 3 * len(unicodedata.normalize("NFD", word)) + 8

    def _is_recited(self, character: str) -> bool:
        """Whether espeak-ng read out a character's code, which it does as "letter" and the digits in one word."""
        if character not in self._recited:
            is_odd = not character.isascii() and not regex.match(r"[\p{Nd}\p{M}]", character)
            groups = self(character).split() if is_odd else []
            self._recited[character] = any(len(re.findall("[ˈˌ]", group)) >= _RECITED_STRESSES for group in groups)
        return self._recited[character]

    def _has_silent_part(self, word: str, sounds: str) -> bool:
        """Whether the G2P skips a sign, digit or letter: it has no sound alone, and adds none to the word."""
        for character in () if self._audible.issuperset(word) else set(word) - self._audible:
            if not _MUST_SOUND.match(character) or self(character):
                self._audible.add(character)
            elif not sounds or (not character.isalpha() and self(word.replace(character, "")) == sounds):
                return True
        return not sounds and bool(_MUST_SOUND.search(word))


def _open_g2p(spec: TextSpec) -> G2P:
    if spec.g2p == ESPEAK:
        return Espeak(spec.language, spec.spelling.ties, spec.rules.keeps_hyphens)
    if spec.g2p in back_ends.BACK_ENDS:
        return back_ends.open_reader(spec.g2p)
    return Verbatim() if spec.g2p == VERBATIM else Plugin(spec.g2p, JOINER if spec.long_phones else "")
