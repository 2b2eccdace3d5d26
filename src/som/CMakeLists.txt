target_sources(tercet PRIVATE
  design.c features.c feed.c glyphs.c labels.c mapping.c ranks.c som.c start.c storage.c survey.c train.c)
