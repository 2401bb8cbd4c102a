# Korean. Counters and particles are written onto their number, and some count in the native numbers.
rules:
  - {when: '1', match: '(?<![\d.,])1 ?번째', say: 첫 번째}
  - {when: '\d', match: '(?<![\d.,:])([1-9]\d?) ?(?=(?:시간?|개(?![월국년])|명|살|마리|번째|가지|권|잔|장(?![르기면])|병(?![원사])|곳|달(?![러])|대(?=[를가의는]|$|[ .,])(?<!0 ?대)|벌|켤레|송이|그루|사람)(?![대작즌]))', say: '{1|cardinal-native-attributive} '}
  - {when: '1', match: '(?<![\d.,])10월', say: 시월}
  - {when: '6', match: '(?<![\d.,])6월', say: 유월}
reading:
  suffixes: true
  words: {range: 에서, minus: 마이너스}
  time: {"00": '{hour|cardinal-native-attributive} 시', other: '{hour|cardinal-native-attributive} 시 {minute|int|cardinal} 분'}
  time_with_seconds: '{hour|cardinal-native-attributive} 시 {minute|int|cardinal} 분 {second|int|cardinal} 초'
  fraction: '{bottom|cardinal}분의 {top|cardinal}'
  names: {percent: 퍼센트}
end_sections: [각주, 같이 보기, 외부 링크, 참고 문헌]
# espeak-ng writes a hyphen after a tense consonant, which tells 빵, bread, from 방, room. A stop before a nasal is a nasal.
keeps_hyphens: true
after_g2p:
  - ['(?<=[ptkqs])-', ː]
  - ['-', ""]
  - ['(?<=[qkptmŋ])[ɾr](?=[ˈˌ]?[aeiouɐɛʌɯj])', n]
  - ['[qkpt](?=[mn])', {q: ŋ, k: ŋ, p: m, t: n}]
