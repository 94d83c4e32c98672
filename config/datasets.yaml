# Public files, pinned by commit and checksum. They come with no licence to redistribute, so they
# are downloaded and never committed. Addresses are tried in order.
datasets:
  vowel:
    credit: >-
      Vowel recordings by David Deterding, Mahesan Niranjan and Tony Robinson, as distributed with The
      Elements of Statistical Learning by Hastie, Tibshirani and Friedman.
    files:
      vowel.train:
        sha256: 6285d72a3ec5af71286e6e0a778b836c229e3c41d6e0c2076294ee671e3ed9fb
        urls:
          - https://raw.githubusercontent.com/dgkim5360/the-elements-of-statistical-learning-notebooks/2c13a4818379451bcce802bcd7917f4878e12977/data/vowel/vowel.train
          - https://raw.githubusercontent.com/YuhangZhou88/ESL_Solution/dddbeaeb07ff5441e27c7ae75586dec7fe7d6b9b/data/vowel_train.csv
      vowel.test:
        sha256: 94720047d8e1d1f485b882347ad20b9b62fd04b080c855e23a10a4804e886f1b
        urls:
          - https://raw.githubusercontent.com/dgkim5360/the-elements-of-statistical-learning-notebooks/2c13a4818379451bcce802bcd7917f4878e12977/data/vowel/vowel.test
  news_w100:
    credit: >-
      Sam Roweis's 100-word version of Ken Lang's 20 Newsgroups collection.
    files:
      20news_w100.mat:
        sha256: 6667c5459e22eb544a854bff1443edaaea71735cf1af7b12cc5d986e74af7064
        urls:
          - https://raw.githubusercontent.com/probml/pmtk3/dfe84aabf65d4e5133a62ac1f4722bf3834a3327/data/20news_w100.mat
          - https://raw.githubusercontent.com/probml/pmtkdata/42bc2738a294382f9d6ffb1b0203404ffb10295a/20news_w100/20news_w100.mat
  mfeat:
    credit: >-
      Robert P. W. Duin's Multiple Features digits, from the UCI Machine Learning Repository.
    files:
      Handwritten.mat:
        sha256: 6092a69891afa22785bffd5a4348f52d49a764aa5d40751ec2c4dc0f6ed48a44
        urls:
          - https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Handwritten.mat
