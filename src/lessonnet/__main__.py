from lessonnet.cli import main

main()
