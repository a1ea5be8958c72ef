cloudCore:
  image:
    # Older than any release that has this chart, so that a step must set it.
    tag: v1.21.0
  modules:
    cloudHub:
      advertiseAddress: []
      nodeLimit: 1000
    router:
      enable: false
