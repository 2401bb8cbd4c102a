# Mandarin. The back end reads characters, so numbers are spelled here.
numbers:
  cardinal: spellout-numbering
tables:
  digit: {"0": 零, "1": 一, "2": 二, "3": 三, "4": 四, "5": 五, "6": 六, "7": 七, "8": 八, "9": 九}
  fraction: {½: 二分之一, ¼: 四分之一, ¾: 四分之三}
rules:
  - {match: '[「『《〈]', say: '“'}
  - {match: '[」』》〉]', say: '”'}
  - {match: '[·•・‧]', say: ' '}
  - {match: '(?<=\d)([½¼¾])', say: '又{1}'}
  - {match: '([½¼¾])', say: '{1|fraction}'}
  - {match: '(?<=\d),(?=\d{3}(?!\d))', say: ''}
  - {match: '(\d+(?:\.\d+)?) ?%', say: '百分之{1}'}
  - {match: '(?<=\d) ?(?:°C|℃)', say: '摄氏度'}
  - {match: '(?<=\d) ?°', say: '度'}
  - {match: '(?<!\d)(\d+)/(\d+)(?![\d/])', say: '{2}分之{1}'}
  # Years and decimals are read digit by digit.
  - {match: '(?<!\d)(\d)(\d)(\d)(\d)(?= ?(?:年|[-–—~～至到] ?\d{2,4} ?年))', say: '{1|digit}{2|digit}{3|digit}{4|digit}'}
  - {match: '(?<=[\d零一二三四五六七八九]) ?[-–~～] ?(?=[\d零一二三四五六七八九百])', say: '到'}
  - {match: '(?<=\d\.\d*)(\d)', say: '{1|digit}'}
  - {match: '(?<=\d)\.(?=[零一二三四五六七八九])', say: '点'}
  - {match: '(?<![\d第])2 ?(?=[个位名次种只条件天倍])', say: '两'}
  - {match: ' ?(\d+) ?', say: '{1|cardinal}'}
  - {match: '〇', say: '零'}
  - {match: '(?<=[零一二三四五六七八九]) (?=[年月日])', say: ''}
end_sections: [参见, 參見, 参考文献, 參考文獻, 参考资料, 參考資料, 外部链接, 外部連結, 注释, 註釋]
