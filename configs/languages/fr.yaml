# French.
numbers: {year: spellout-numbering, ordinal: spellout-ordinal-masculine, nth: spellout-ordinal-masculine}

tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    M.: monsieur, MM.: messieurs, Mme: madame, Mlle: mademoiselle, Dr: docteur, Pr: professeur, Mgr: monseigneur,
    St: saint, Ste: sainte, env.: environ, cf.: confer, p. ex.: par exemple, c.-à-d.: c'est-à-dire, n°: numéro,
    N°: numéro, nº: numéro, vol.: volume, chap.: chapitre,
  }
  # These may end a sentence too.
  abbreviations: {
    etc.: et cetera, av. J.-C.: avant Jésus-Christ, apr. J.-C.: après Jésus-Christ, hab.: habitants, Cie: compagnie,
  }
  ordinal: {"1": premier}

rules:
  - {when: '[.°º]\s?\w|M[mlg]|[DP]r |Ste? ', match: '(?<![\w.])(?<!\p{Lu}\p{Ll}+ (?=M\.))(%{titles})(?: |(?=\d))(?=\w)', say: '{1|titles} '}
  - {when: &closing '(?:etc|C|hab)\.|Cie', match: '(?<![\w.])(%{abbreviations})(?<=\.)(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})(?!\w)', say: '{1|abbreviations}'}
  - {when: &first '[1I](?:er|re|ère)', match: '(?<![\w.,])[1I]er(s?)\b', say: 'premier{1}'}
  - {when: *first, match: '(?<![\w.,])[1I]è?re(s?)\b', say: 'première{1}'}
  - {when: '2n?de?\b', match: '(?<![\w.,])2n?d(e?)\b', say: 'second{1}'}
  - {when: '[IVX](?:e|ème)', match: '\b(?=[IVX])(%{roman})(?:e|ème)(s?)\b(?<!\b(?:Ve|Ie)s)', say: '{1|roman|ordinal}{2}'}
  - {when: '\di?[eè]me', match: '(?<=\d)i?[eè]me\b', say: e}
  - {when: '\d°', match: '(?<=^|\b(?:[lL]e|[lL]a|du|au) )(\d{1,3})°(?=$| \p{Ll}{3})', say: '{1|ordinal}'}
  - {when: '\d ?h ?\d\d', match: '(?<![\d.,])([01]?\d|2[0-4]) ?h ?(?=[0-5]\d\b(?! ?min))', say: '{1}:'}

reading:
  noun_genders: fr
  agreeing: {feminine: feminine}
  words: {range: à, plus: plus, per: par, of: de, dot: point, at: arobase, slash: slash, dash: tiret, underscore: tiret bas,
    less: moins de, greater: plus de, at_most: au plus, at_least: au moins, squared: au carré, cubed: au cube, power: puissance}
  date: {"1": 'premier {month|month} {year|year}', other: '{day|cardinal} {month|month} {year|year}'}
  time: {"00": '{hour|hours}', other: '{hour|hours} {minute|int|feminine}'}
  fraction: {
    1/2: un demi, /2: '{top|cardinal} demis', /3: '{top|cardinal} tiers', 1/4: un quart, /4: '{top|cardinal} quarts',
    one: '{top|cardinal} {bottom|nth}', other: '{top|cardinal} {bottom|nth}s', large: '{top|cardinal} sur {bottom|cardinal}',
  }
  mixed_fraction: {1/2: '{whole|cardinal} et demi', other: '{whole|cardinal} et {fraction}'}
  symbols: {s: duration-second, t: tonne, V: volt, W: power-watt, Ko: kilobyte, Mo: megabyte, Go: gigabyte}
  names: {GBP: {one: livre, other: livres}}
  genders: {feminine: [GBP, INR, TRY, duration-hour, duration-minute, duration-second, tonne, mass-pound]}
  cents: {EUR: {one: centime, other: centimes}, USD: {one: cent, other: cents}}

templates: {
  unité: '{1} {2?} {3?}', nombre: '{1} {2?}', nb: '{1} {2?}', tmp: '{1} {2}', euro: '{1} €', date: '{date}',
  date-: '{date}', date de naissance: '{date}', date de décès: '{date}', heure: '{1} h {2?}', heures: '{1} h {2?}',
  s: '{1}e siècle', s-: '{1}e siècle', siècle: '{1}e siècle', -s: '{1}e siècle av. J.-C.', -s-: '{1}e siècle av. J.-C.',
  s2: '{1}e et {2}e siècles', latin: '{1}', anglais: '{1}', allemand: '{1}', italien: '{1}', espagnol: '{1}', s2-: '{1}e et {2}e siècles', e: '{1?}e', er: er, re: re, ier: Ier, 1er: 1er, 1re: 1re,
  ire: Ire, langue: '{2}', citation: '« {1} »', incise: '— {1} —', lien: '{1}', ',': '', référence nécessaire: '{1?}',
  refnec: '{1?}', référence souhaitée: '{1?}', n°: 'numéro {1?}', numéro: 'numéro {1?}', av jc: av. J.-C.,
  ap jc: apr. J.-C., etc.: etc., mme: madame, souverain2: '{1}', noble: '{1}', pc: '{1}', harvsp: '', fraction: '{1}/{2}',
}
end_sections: [Notes et références, Références, Notes, Voir aussi, Liens externes, Bibliographie, Annexes, Articles connexes]
