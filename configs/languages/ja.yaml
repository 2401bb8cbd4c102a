# Japanese. Open JTalk reads numbers, counters and Latin letters by itself.
rules:
  - {match: '[「『《〈]', say: '“'}
  - {match: '[」』》〉]', say: '”'}
  - {match: '[・･]', say: ' '}
end_sections: [脚注, 注釈, 出典, 参考文献, 関連項目, 外部リンク]
